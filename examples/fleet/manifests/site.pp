include profile::base

node /^cache\d+\./ {
  include profile::cache
}

node /^web\d+\./ {
  include profile::web
}

node /^kafka\d+\./ {
  include profile::broker
}

node /^db\d+\./ {
  include profile::database
}
