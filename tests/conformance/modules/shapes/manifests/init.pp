class shapes (String $colour = 'red', Array $sizes = [], Optional[String] $note = 'default') {}
