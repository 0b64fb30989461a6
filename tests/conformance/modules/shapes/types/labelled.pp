type Shapes::Labelled = Shapes::Point { attributes => { label => Optional[String] } }
