# @summary A service that writes to one topic.
define kafka::producer (String $topic, Hash[String, String] $options = {}) {
  include kafka

  $settings = { 'bootstrap.servers' => $kafka::brokers.join(',') } + $options

  package { $title: ensure => installed }
  -> file { "/etc/${title}.conf":
    content => epp('kafka/producer.conf.epp', { 'topic' => $topic, 'settings' => $settings }),
  }
  ~> service { $title: ensure => running }
}
