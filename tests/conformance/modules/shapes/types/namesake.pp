type Shapes::Namesake = Integer
