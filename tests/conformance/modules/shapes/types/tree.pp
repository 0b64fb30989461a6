type Shapes::Tree = Array[Variant[Integer, Shapes::Tree]]
