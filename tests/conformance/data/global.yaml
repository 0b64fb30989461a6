merge::list: [global, [nested]]
merge::hash: {from: global, nested: {list: [z]}}
