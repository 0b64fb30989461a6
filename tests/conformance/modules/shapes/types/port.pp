type Shapes::Port = Integer[1, 65535]
