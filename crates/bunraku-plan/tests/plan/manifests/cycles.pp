file { '/a': require => Exec['/bin/true'] }
file { '/a/b': }
exec { '/bin/true': subscribe => File['/a/b'] }

class inner { notify { 'inner': } }
class outer { contain inner }
include outer
notify { 'between': require => Class['outer'], before => Class['inner'] }

notify { 'itself': require => Notify['itself'] }
notify { 'only behind a cycle': require => Notify['itself'] }
