type Shapes::Loop = Shapes::Loop
