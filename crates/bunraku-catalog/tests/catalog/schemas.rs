use bunraku_catalog::{TypeSchema, capitalize, split_reference};

#[test]
fn a_file_title_loses_its_trailing_slashes() {
    let file = TypeSchema::builtin("File").unwrap();
    for (title, path) in [("/a/b//", "/a/b"), ("//", "/"), ("C:/", "C:/"), ("C://", "C:/"), ("C:", "C:"), ("é/", "é")]
    {
        assert_eq!(file.parse_title(title), Some(("path", path)));
    }
    assert_eq!(file.parse_title(""), None);
}

#[test]
fn a_package_is_unique_by_command_name_and_provider() {
    let package = TypeSchema::builtin("package").unwrap();
    assert_eq!(package.parse_title("rake"), Some(("name", "rake")));
    let key = package.uniqueness_key(|name| (name != "command").then(|| name.to_uppercase()));
    assert_eq!(key, [None, Some("NAME".into()), Some("PROVIDER".into())]);
}

#[test]
fn references_split_at_the_first_bracket() {
    assert_eq!(split_reference("Exec[test [ -f a ]]"), Some(("Exec", "test [ -f a ]")));
    assert_eq!(split_reference("Exec"), None);
    assert_eq!(capitalize("::apache::mod_SSL"), "Apache::Mod_ssl");
}
