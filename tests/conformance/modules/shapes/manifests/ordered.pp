define shapes::ordered::item {}
class shapes::ordered (Type[Shapes::Ordered::Item] $item = Shapes::Ordered::Item['a']) { show([$item]) }
