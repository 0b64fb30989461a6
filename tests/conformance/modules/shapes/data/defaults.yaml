shapes::only_default: last resort
shapes::sizes: [3]
