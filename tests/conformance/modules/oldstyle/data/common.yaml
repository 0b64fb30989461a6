oldstyle::key: version 4
