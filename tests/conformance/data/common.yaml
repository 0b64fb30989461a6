lookup_options:
  options::by_name: {merge: first}
  "^options::by_pattern_\\d": {merge: {strategy: deep}}
  options::secret: {convert_to: Sensitive}
  options::hex: {convert_to: [Integer, 16]}
merge::list: [c, a]
merge::scalar: low
merge::hash: {low: 1, gone: here, nothing: something, nested: {list: [b, a], flag: true}}
merge::records: [{a: 2, c: 2}]
merge::mixed: {a: 1}
merge::null: [low]
options::by_name: [low]
options::by_pattern_1: {low: 1}
options::secret: hidden
options::hex: "0x1f"
plain::text: text
plain::classes: [shapes]
plain::tree: {list: [a, b], a.b: dotted, 7: number, "8": digit, "null": ~}
dotted.key: whole
text::fact: "%{facts.os.family} %{::os.release.major} %{scope('load')}"
text::local: "%{local}"
text::empty: "a%{}b%{::}c%{''}d"
text::literal: "%{literal('%')}{load}"
text::spaces: "%{ load } %{lookup('plain::text') }"
text::structure: "%{os.release} %{hiera('plain::tree.list')}"
text::alias: ["%{alias('plain::tree.list')}"]
text::alias_missing: "%{alias('nope')}"
text::lookup_missing: "<%{lookup('nope')}>"
text::keys: {"%{os.name}": {"%{lookup('plain::text')}": 1}}
text::twice: "%{lookup('text::literal')}"
text::unclosed: "%{load"
text::missing_variable: "<%{nope}>"
text::alias_with_text: "x%{alias('plain::text')}"
text::unknown_method: "%{upcase('a')}"
