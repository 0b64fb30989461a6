file {
  "${d}/new/child":      content => "é\n", mode => '0640', owner => 'daemon', group => 'bin';
  "${d}/new":            ensure => directory, mode => '0640';
  "${d}/empty":          ensure => present;
  "${d}/symbolic":       ensure => file, mode => 'u=rwx,g+s,o-r';
  "${d}/sticky":         ensure => directory, mode => 'a=rwx,o+t';
  "${d}/setuid":         content => 'x', mode => '4750', owner => 1;
  "${d}/binary":         content => Binary('AP8=');
  "${d}/deferred":       content => Deferred('join', [['a', 'b'], '-']);
  "${d}/edited":         content => "new\n";
  "${d}/kept":           content => "new\n", replace => false, mode => '0600';
  "${d}/backed-up":      content => "new\n", backup => '.bak', mode => '0600';
  "${d}/validated":      content => "ok\n", validate_cmd => '/bin/grep -q ok %';
  "${d}/unmanaged":      mode => '0600';
  "${d}/removed":        ensure => absent;
  "${d}/forced":         ensure => absent, force => true;
  "${d}/link":           ensure => link, target => 'nowhere', owner => 'daemon';
  "${d}/short-link":     ensure => '/nowhere';
  "${d}/retargeted":     ensure => link, target => 'kept';
  "${d}/twice-aimed":    ensure => '/nowhere', target => 'kept';
  "${d}/file-to-link":   ensure => link, target => 'kept';
  "${d}/link-to-file":   content => 'own';
  "${d}/file-to-folder": ensure => directory;
  "${d}/folder-to-file": ensure => file, force => true;
  "${d}/present-link":   ensure => present, mode => '0600';
  "${d}/follower":       links => follow, mode => '0600';
  "${d}/motd":           source => ['puppet:///modules/site/none', 'puppet:///modules/site/motd'];
  "${d}/copied-link":    source => "${d}/source/link";
  "${d}/copied-target":  source => "file://${d}/source/link", links => follow;
  "${d}/as-source":      source => "${d}/private", source_permissions => use;
  "${d}/as-created":     source => "${d}/private", source_permissions => use_when_creating;
  "${d}/not-as-source":  source => "${d}/private", source_permissions => use_when_creating;
  "${d}/own-mode":       source => "${d}/private", source_permissions => use, mode => '0444';
  "${d}/tree-as-source": source => "${d}/source", source_permissions => use, recurse => true;
  "${d}/copy":           source => "${d}/source", recurse => true, ignore => '*.bak', owner => 'daemon';
  "${d}/merged":         source => ["${d}/second", "${d}/source"], recurse => remote, sourceselect => all, mode => '0600';
  "${d}/purged":         ensure => directory, recurse => true, purge => true, force => true, ignore => '*.tmp';
  "${d}/purged/own":     ensure => directory;
  "${d}/shallow":        ensure => directory, recurse => true, recurselimit => 1, mode => '0600';
  "${d}/linking":        ensure => directory, recurse => true, links => follow, group => 2, max_files => -1;
  "${d}/ruled":          ensure => directory, recurse => true, mode => 'go-rx,g+X', group => 'bin';
}

Exec { path => ['/usr/bin', '/bin'], cwd => "${d}/shared" }

exec {
  'creates':     command => 'touch made', creates => "${d}/shared/made", umask => '077';
  'array':       command => ['touch', 'a b; c'], unless => [['test', '-e', 'a b; c']];
  'guards':      command => 'touch guarded', onlyif => ['true', 'test ! -e guarded'], unless => ['false', 'false'];
  'held':        command => 'touch never', onlyif => ['true', 'false'];
  'user':        command => 'id > who; echo "$A $HOME $PATH" >> who', user => 'daemon', environment => 'A=b=c', creates => "${d}/shared/who";
  'group':       command => 'id -gn > group', user => 'daemon', group => 'bin', creates => "${d}/shared/group";
  'shell':       command => 'cd . && : > shell; exit 3', provider => shell, returns => [0, 3], unless => '[ -e shell ]';
  'tries':       command => 'echo x >> tries; test $(wc -l < tries) = 3', tries => 5, try_sleep => 0.01, creates => "${d}/shared/tries";
  'output':      command => 'echo one; echo two >&2; touch said', logoutput => true, creates => "${d}/shared/said";
  'refreshed':   command => 'echo x >> refreshed', refreshonly => true, subscribe => File["${d}/backed-up", "${d}/empty"];
  'chained':     command => 'false', refresh => 'touch alternative', refreshonly => true, subscribe => Exec['refreshed'];
  'not allowed': command => 'touch never', refreshonly => true, onlyif => 'false', subscribe => Exec['refreshed'];
  'pretended':   command => 'touch never', noop => true, notify => Exec['after noop'];
  'after noop':  command => 'touch never', refreshonly => true;
}

define app::step {
  exec { "step ${title}": command => "echo ${title} >> order", refreshonly => true }
}

class app::config {
  file { ["${d}/one", "${d}/two"]: ensure => file }
}

class app::reload {
  app::step { ['first', 'second', 'third']: }
  App::Step['third'] -> App::Step['first']
}

class app {
  contain app::reload, app::config
  Class['app::config'] ~> Class['app::reload']
}

include app

file_line {
  default:    path => "${d}/lines";
  'replace':  line => 'a=9', match => '^a=';
  'several':  line => 'b=9', match => '^b=', multiple => true;
  'after':    line => 'c=9', after => '^#c';
  'ending':   line => 'g 9', match => '^g\s';
  'append':   line => 'e=9';
  'no match': line => 'f=9', match => '^f=', append_on_no_match => false;
  'remove':   ensure => absent, match => '^d=', match_for_absence => true;
}

concat_file { "${d}/joined": ensure_newline => true, mode => '0600' }

concat_fragment {
  default: target => "${d}/joined";
  'late':  content => 'late', order => 10;
  'early': source => 'puppet:///modules/site/motd', order => 9;
}

concat_file { "${d}/merged.json": format => 'json-pretty', force => true }

concat_fragment {
  default: target => "${d}/merged.json";
  'one':   content => '{"z": 1, "list": [1, 2], "deep": {"a": "é"}}';
  'two':   content => '{"z": 2, "list": [2, 3], "deep": {"b": null}}';
}
