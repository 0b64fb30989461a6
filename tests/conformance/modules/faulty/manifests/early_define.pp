class faulty::early_define (Optional[Type[Faulty::Early_define::Item]] $item = undef) {}
define faulty::early_define::item {}
