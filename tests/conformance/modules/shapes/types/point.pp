type Shapes::Point = { attributes => { x => Integer, y => { type => Integer, value => 0 } }, constants => { dimensions => 2 } }
