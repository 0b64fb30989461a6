use bunraku_world::{Commands, Digest, Kind, Memory, Question, Record, Tree, World};
use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, content) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

fn record(folder: &TempDir, ask: impl FnOnce(&dyn World, &str)) -> Record {
    let tree = Tree::new(folder.path());
    let world = tree.recorder();
    ask(&world, tree.root());
    world.finish()
}

fn holds(record: &Record, files: &[(&str, &str)]) -> bool {
    let other = folder(files);
    let tree = Tree::new(other.path());
    record.reads.iter().all(|read| tree.holds(read))
}

#[test]
fn answers_through_links_and_in_order() {
    let folder = folder(&[("b/file", "text"), ("a", "")]);
    std::os::unix::fs::symlink("b", folder.path().join("c")).unwrap();
    std::os::unix::fs::symlink("nowhere", folder.path().join("d")).unwrap();
    record(&folder, |world, root| {
        let expected = [("a".into(), Kind::File), ("b".into(), Kind::Folder), ("c".into(), Kind::Folder)];
        assert_eq!(*world.list(root), expected);
        assert_eq!(world.file(&format!("{root}/c/file")).unwrap().unwrap().bytes, b"text");
        assert_eq!(world.digest("b/file").unwrap(), Some(Digest::of(b"text")));
        assert!(world.file("a/below-a-file").unwrap().is_none());
        assert!(world.file("b").is_err());
        assert!(world.list("missing").is_empty());
    });
}

#[test]
fn a_record_holds_on_another_tree_until_something_it_read_differs() {
    let files = [("read", "1"), ("probed", "1"), ("listed/one", "1"), ("unread", "1")];
    let record = record(&folder(&files), |world, root| {
        world.file(&format!("{root}/read")).unwrap();
        world.file(&format!("{root}/absent")).unwrap();
        world.kind(&format!("{root}/probed"));
        world.list(&format!("{root}/listed"));
    });
    let with = |path| holds(&record, &[&files[..], &[(path, "2")]].concat());
    assert!(with("unread") && with("probed") && with("listed/one"));
    assert!(!with("read") && !with("absent") && !with("listed/two"));
    assert!(!holds(&record, &[files[0], files[2]]));
}

#[test]
fn a_sibling_whose_name_extends_the_roots_is_outside() {
    let tree = Tree::in_run("/code", vec!["/real".into()], Arc::new(Commands::new(None)));
    let paths = ["/code/a", "/real/a", "/code", "/code2/a"];
    assert_eq!(paths.map(|path| tree.portable(path)), ["a", "a", "", "/code2/a"]);
}

#[test]
fn notices_a_file_edited_between_two_looks() {
    let folder = folder(&[("file", "1")]);
    let tree = Tree::new(folder.path());
    tree.observe("file", Question::Content);
    assert!(!tree.was_disturbed());
    fs::write(folder.path().join("file"), "2").unwrap();
    tree.recorder().file("file").unwrap();
    assert!(tree.was_disturbed());
}

#[derive(Default)]
struct Notebook(Mutex<HashMap<Digest, Vec<u8>>>);

impl Memory for Notebook {
    fn recall(&self, key: Digest) -> Option<Vec<u8>> {
        self.0.lock().unwrap().get(&key).cloned()
    }

    fn remember(&self, key: Digest, value: Vec<u8>) {
        self.0.lock().unwrap().insert(key, value);
    }
}

#[test]
fn a_command_runs_once_per_run_and_only_an_unused_success_outlives_it() {
    let (root, scratch, notebook) = (folder(&[]), folder(&[]), Arc::new(Notebook::default()));
    let count_after_two_runs = |name: &str, status: u8, output_used: bool| {
        let counter = scratch.path().join(name);
        let arguments = ["-c".into(), format!("echo >> {}; exit {status}", counter.display()).into()];
        for _run in 0..2 {
            let commands = Arc::new(Commands::new(Some(notebook.clone())));
            for _side in 0..2 {
                let tree = Tree::in_run(root.path(), Vec::new(), commands.clone());
                assert_eq!(tree.recorder().run("/bin/sh", &arguments, output_used).unwrap().status, status.into());
            }
        }
        fs::read(counter).unwrap().len()
    };
    assert_eq!(count_after_two_runs("unused", 0, false), 1);
    assert_eq!(count_after_two_runs("used", 0, true), 2);
    assert_eq!(count_after_two_runs("failing", 3, false), 2);
}

#[test]
fn a_command_that_names_the_root_is_run_again_on_each_tree() {
    let record = record(&folder(&[("file", "1")]), |world, root| {
        assert_eq!(world.run("/bin/cat", &[format!("{root}/file").into()], true).unwrap().text, b"1");
    });
    for (content, expected) in [("1", true), ("2", false)] {
        let other = folder(&[("file", content)]);
        let tree = Tree::new(other.path());
        assert_eq!(tree.commands().holds(&tree, &record.commands[0]), expected);
    }
}
