use crate::host::{Run, Side, file, modern};
use bunraku_value::Value;

const BY_KEY: &str = "
    def by_key(key, options, context)
      return context.cached_value(key) if context.cache_has_key(key)
      data = context.cached_file_data(options['path']) { |text| YAML.safe_load(text, filename: options['path']) }
      context.not_found unless data.include?(key)
      context.cache(key, context.interpolate(data[key]))
    end";

fn found(text: &str) -> Option<Value> {
    Some(text.into())
}

#[test]
fn a_backend_is_replayed_with_its_interpolation() {
    let side = Side::new(&[modern("by_key", BY_KEY), file("data", "a: one\nb: 'at %{site}'")]);
    for (site, requests) in [("east", 4), ("east", 4), ("west", 5)] {
        let mut node = side.node().with("site", site);
        let answers = ["a", "b", "c"].map(|key| node.look_up("m::by_key", key).unwrap());
        assert_eq!(answers, [found("one"), found(&format!("at {site}")), None]);
        assert_eq!(side.pool.requests(), requests);
    }
}

#[test]
fn the_context_s_cache_holds_what_replays_put_there() {
    let body = "def first(key, _, context); context.cache_has_key(:k) ? context.cached_value(:k) : context.cache(:k, key); end";
    let side = Side::new(&[modern("first", body)]);
    for keys in [["a", "b"], ["a", "b"], ["b", "a"], ["a", "a"]] {
        let mut node = side.node();
        assert_eq!(keys.map(|key| node.look_up("m::first", key).unwrap()), [found(keys[0]), found(keys[0])]);
    }
}

#[test]
fn the_context_s_cache_keeps_its_order_across_replayed_and_real_calls() {
    let body = "def notes(key, _, context)
      key == 'all' ? context.cached_entries.map { |entry| entry.join('=') }.join(' ') : context.cache(key[0], key)
    end";
    let side = Side::new(&[modern("notes", body)]);
    for (keys, expected) in [
        (["a1", "b1", "c1", "b2"], "a=a1 b=b2 c=c1"),
        (["c1", "d1", "a1", "e1"], "c=c1 d=d1 a=a1 e=e1"),
        (["a2", "a1", "b1", "a3"], "a=a3 b=b1"),
        (["b3", "c1", "b2", "f1"], "b=b2 c=c1 f=f1"),
    ] {
        let mut node = side.node();
        assert_eq!(keys.map(|key| node.look_up("m::notes", key).unwrap()), keys.map(found));
        assert_eq!(node.look_up("m::notes", "all").unwrap(), found(expected));
    }
}

#[test]
fn an_edit_changes_the_answers_of_only_the_keys_that_it_touches() {
    let run = Run::default();
    let side = |data| run.side(&[modern("by_key", BY_KEY), file("data", data)]);
    let old = side("a: one\nb: two\nc: '%{site}'");
    let new = side("a: one\nb: TWO\nc: '%{site}'\nd: four");
    for (key, holds) in [("a", true), ("b", false), ("c", true), ("d", false), ("e", true)] {
        let mut node = old.node();
        node.look_up("m::by_key", key).unwrap();
        let record = node.finish();
        assert!(record.reads.iter().all(|read| new.tree.holds(read)));
        let [call] = &record.calls[..] else { panic!("{:?}", record.calls) };
        assert!(!call.reads().iter().all(|read| new.tree.holds(read)));
        assert_eq!(new.pool.ask_again(&new.tree, call.request()) == Some(call.answer()), holds, "{key}");
    }
}

#[test]
fn keys_that_a_backend_only_seeks_in_hashes_need_no_call_each() {
    let side = Side::new(&[modern("by_key", BY_KEY), file("data", "k40: found")]);
    let mut node = side.node();
    for number in 0..50 {
        assert_eq!(node.look_up("m::by_key", &format!("k{number}")).unwrap(), found("found").filter(|_| number == 40));
    }
    assert!(side.pool.requests() < 10);
}

#[test]
fn a_key_may_pass_through_a_backend_s_own_methods_and_its_debug_messages() {
    let body = "def b(key, options, context)
                  Puppet.debug(\"seeking #{key} for #{options['path']}\")
                  [{ 'k1' => 'one' }, { 'k40' => 'forty' }].each { |data| return data[key] if holds?(data, key) }
                  context.not_found
                end
                def holds?(data, name); (data || {}).key?(name); end";
    let side = Side::new(&[modern("b", body), file("data", "")]);
    let mut node = side.node();
    let answers: Vec<_> = (0..50).filter_map(|number| node.look_up("m::b", &format!("k{number}")).unwrap()).collect();
    assert_eq!(answers, ["one".into(), "forty".into()]);
    assert!(side.pool.requests() < 10);
}

#[test]
fn a_survey_runs_none_of_a_backend_s_file_again() {
    let (path, text) =
        modern("b", "def b(key, _, context); { 'k40' => 1 }.key?(key) ? 'found' : context.not_found; end");
    let side = Side::new(&[(path, format!("Process::Tms.send(:remove_method, :cstime=)\n{text}"))]);
    let mut node = side.node();
    let answers: Vec<_> = (0..50).filter_map(|number| node.look_up("m::b", &format!("k{number}")).unwrap()).collect();
    assert_eq!(answers, ["found".into()]);
    assert!(side.pool.requests() < 10);
}

#[test]
fn keys_that_come_together_take_one_request_and_cause_no_effect_before_they_are_sought() {
    let body = "def b(key, options, context)
                  File.write(options['path'] + '.written', '') if key == 'writes'
                  raise 'bad key' if key == 'fails'
                  Puppet.warning(key) if key == 'warns'
                  key == 'absent' ? context.not_found : context.interpolate(key == 'asks' ? '%{site}' : key.upcase)
                end";
    let side = Side::new(&[modern("b", body), file("data", "")]);
    let mut node = side.node().with("site", "east");
    node.likely_keys = ["a", "writes", "fails", "warns", "asks", "absent", "b"].map(Into::into).into();
    let answers = ["a", "absent", "b"].map(|key| node.look_up("m::b", key).unwrap());
    assert_eq!(answers, [found("A"), None, found("B")]);
    assert_eq!(side.pool.requests(), 2);
    assert!(node.events.is_empty() && !std::path::Path::new(node.path("data.written").as_str()).exists());

    assert_eq!(node.look_up("m::b", "warns").unwrap(), found("WARNS"));
    assert_eq!(node.events, ["warning: warns"]);
    assert_eq!(node.look_up("m::b", "asks").unwrap(), found("east"));
    assert!(node.look_up("m::b", "fails").unwrap_err().message.contains("bad key"));
    assert_eq!(node.finish().volatile, None);
}

#[test]
fn a_backend_that_looks_at_its_key_is_asked_for_each() {
    for test in [
        "key == 'k9'",
        "'k9' == key",
        "'k9'.eql?(key)",
        "%w[k9].include?(key)",
        "key =~ /9/",
        "/9/ === key",
        "{ 'k9' => 1 }[key]",
        "\"#{key}\" == 'k9'",
        "String === key && key == 'k9'",
        "case key when 'k9' then true end",
        "{ ['k9'] => 1 }.key?([key])",
        "(key.end_with?('9') rescue false)",
        "Set['k9'].include?(key)",
        "call_function('m::is', key)",
        "copy = key; copy == 'k9'",
        "passed_on(key)",
        "gathered(key)",
        "binding.local_variable_get(:key) == 'k9'",
        "-> { key }.call == 'k9'",
        "send(:passed_on, key)",
        "{ key: }.value?('k9')",
        "key ||= 'x'; key == 'k9'",
        "('k9'..'k9').include?(key)",
        "{ 'k9'.b => 1, 'é'.encode('UTF-16LE') => 2 }.key?(key)",
        "{ 'k9' => 1 }.tap { |it| it.define_singleton_method(:keys) { [] } }.key?(key)",
        "\"\n# #{binding.local_variable_get(:key)}\".end_with?('k9')",
        "Class.new(Hash) { def key?(it) = it == 'k9' }.new.key?(key)",
        "{}.tap { |it| it.define_singleton_method(:key?) { |name| name == 'k9' } }.key?(key)",
        "Puppet.debug(\"#{found = key}\"); found == 'k9'",
        "Puppet.debug(\"#{context.not_found unless key == 'k9'}\"); true",
    ] {
        let body = format!(
            "def b(key, _, context); ({test}) ? 'found' : context.not_found; end
             def passed_on(name); name == 'k9'; end
             def gathered(*names); names == ['k9']; end"
        );
        let side = Side::new(&[modern("b", &body), modern("is", "def is(key); key == 'k9'; end")]);
        let mut node = side.node();
        let answers: Vec<_> =
            (0..10).filter_map(|number| node.look_up("m::b", &format!("k{number}")).unwrap()).collect();
        assert_eq!(answers, ["found".into()], "{test}");
    }
}

#[test]
fn the_context_s_cache_knows_equal_keys_that_are_written_differently() {
    let body = "def notes(key, _, context)
      key == 'keep' ? context.cache({ a: 1, b: 2 }, 'kept') : context.cached_value({ b: 2, a: 1 }) || 'absent'
    end";
    let side = Side::new(&[modern("notes", body)]);
    for _ in 0..2 {
        let mut node = side.node();
        let answers = ["read", "keep", "read"].map(|key| node.look_up("m::notes", key).unwrap());
        assert_eq!(answers, ["absent", "kept", "kept"].map(found));
    }
}
