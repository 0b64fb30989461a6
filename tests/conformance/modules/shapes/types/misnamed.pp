type Shapes::Other = Integer
