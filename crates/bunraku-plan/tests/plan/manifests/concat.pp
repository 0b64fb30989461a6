exec { '/etc/app/hook': refreshonly => true, subscribe => Concat['numeric'] }
concat { 'numeric': path => '/etc/app/hook', ensure_newline => true, owner => 'app' }
concat { '/etc/app/alpha': order => 'alpha' }
concat_file { 'tagged': path => '/etc/app/tagged', tag => 'parts' }
['10', '9', '010', '100'].each |$order| {
  concat::fragment { "n${order}": target => 'numeric', order => $order, content => "line ${order}" }
  concat::fragment { "a${order}": target => '/etc/app/alpha', order => $order, content => "${order}é\n" }
}
concat_fragment { ['2', '11']: tag => 'parts', content => 'x' }
concat_fragment { '3': tag => 'parts', content => 'y' }
file { '/etc/app': ensure => directory }
user { 'app': }
