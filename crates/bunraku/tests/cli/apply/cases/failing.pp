file {
  "${d}/missing/child":  content => 'x';
  "${d}/no-source":      source => 'puppet:///modules/site/none';
  "${d}/kept":           ensure => file, owner => 'no-such-user';
  "${d}/validated":      content => "bad\n", validate_cmd => '/bin/grep -q ok %';
  "${d}/folder-to-file": content => 'x';
  "${d}/unforced":       ensure => absent, recurse => true, purge => true;
  "${d}/skipped":        ensure => file, require => Exec['status'];
  "${d}/skipped-too":    ensure => file, require => File["${d}/skipped"];
  "${d}/independent":    ensure => file;
}

Exec { path => '/usr/bin:/bin', cwd => "${d}/shared" }

exec {
  'status':   command => 'echo why; exit 3', tries => 2;
  'unknown':  command => 'no-such-program';
  'guard':    command => 'touch never', unless => 'no-such-program';
  'in shell': command => 'touch never', unless => 'no-such-program', provider => shell;
  'in line':  command => 'true; no-such-program', returns => [0, 127];
  'timeout':  command => 'sleep 60', timeout => 1;
  'folder':   command => 'true', cwd => "${d}/missing";
  'refresh':  command => 'false', refreshonly => true, subscribe => File["${d}/independent"];
  'after':    command => 'touch after', require => Exec['refresh'];
}

file_line {
  'ambiguous': path => "${d}/ambiguous", line => 'b=9', match => '^b=';
  'no-file':   path => "${d}/none", line => 'x';
}

notify { 'hello': message => 'world' }
