define shapes::namesake (Shapes::Namesake $size = 1) {}
