lookup_options:
  options::by_name: {merge: unique}
merge::list: [b, a, b]
merge::scalar: high
merge::hash: {high: 1, gone: "--", nothing: ~, nested: {list: [c, "--a"], flag: false}}
merge::records: [{a: 1}, {b: 1}]
merge::mixed: [1]
merge::null: ~
options::by_name: [high]
options::by_pattern_1: {high: 1}
shapes::sizes: [1]
