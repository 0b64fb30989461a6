class faulty::marked {}
