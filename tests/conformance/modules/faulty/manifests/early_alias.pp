class faulty::early_alias (Faulty::Early_alias::Port $port = 1) {}
type Faulty::Early_alias::Port = Integer
