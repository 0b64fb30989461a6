//! The pages in a real browser, from `file://`.

use crate::chromium::Chromium;
use crate::outputs::HOSTILE;
use crate::support::*;
use bunraku_report::{Node, Outcome, Side};
use serde_json::json;

#[test]
fn search_filters_keys_and_links_work() {
    let web =
        |port| catalog(json!({"File[/web.conf]": {"content": port, "notify": "Service[web]"}, "Service[web]": {}}));
    let db = |version| catalog(json!({"Package[db]": {"ensure": version}}));
    let (web_old, web_new, db_old, db_new) = (web("port 80"), web("port 81"), db("1"), db("2"));
    let broken = Node { new: Side::bare(Outcome::Failed(HOSTILE)), ..node("mail1", &db_old, &db_old) };
    let nodes = [
        node("web1", &web_old, &web_new),
        node("web2", &web_old, &web_new),
        node("db1", &db_old, &db_new),
        node("idle1", &db_old, &db_old),
        broken,
    ];
    let out = tempfile::tempdir().unwrap();
    review(&nodes, into(out.path()));

    let mut page = Chromium::start();
    page.open(&out.path().join("index.html"));
    let shown = |page: &mut Chromium| json!([page.visible(".row .label"), page.visible("p.node a, a.node")]);
    let everything = json!([["breaks", "version", "changed", "restarts", "changed"], ["mail1", "db1", "web1", "web2"]]);
    assert_eq!(shown(&mut page), everything);
    assert_eq!(page.visible(".chain code"), json!(["File[/web.conf]", "Service[web]"]));
    assert_eq!(page.evaluate("document.images.length"), 0);

    page.type_keys("/PORT 81");
    assert_eq!(shown(&mut page), json!([["changed"], ["web1", "web2"]]));
    page.type_keys("9");
    assert_eq!(page.visible("#nothing"), json!(["Nothing matches."]));
    page.press("Escape");
    assert_eq!(shown(&mut page), everything);

    page.evaluate("document.querySelector('[value=error]').focus()");
    page.evaluate("document.activeElement.click()");
    assert_eq!(shown(&mut page), json!([["breaks"], ["mail1"]]));
    page.press("Escape");

    page.evaluate("document.querySelector('#type').focus()");
    page.type_keys("P");
    assert_eq!(shown(&mut page), json!([["version", "changed"], ["db1"]]));
    page.press("Escape");

    page.evaluate("document.querySelector('#node').focus()");
    page.type_keys("idle");
    assert_eq!(shown(&mut page), json!([[], ["idle1"]]));
    page.press("Escape");

    page.type_keys("jjjk");
    assert_eq!(page.visible(":focus .label"), json!(["version"]));

    let background = "getComputedStyle(document.body).backgroundColor";
    let light = page.evaluate(background);
    page.evaluate("document.querySelector('#theme').click()");
    assert_ne!(page.evaluate(background), light);

    page.open(&out.path().join("web1/index.html"));
    let link = page.evaluate("document.querySelector('.more').getAttribute('href')");
    page.open(&out.path().join("web1").join(link.as_str().unwrap()));
    assert_eq!(page.visible(":target h4"), json!(["File[/web.conf]"]));
}
