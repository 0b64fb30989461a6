class faulty::statement {}
notice(1)
