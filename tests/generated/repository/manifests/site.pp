$top = 'top scope'

node default {
  $in_node = 'node scope'
  include "p::${trusted['certname']}"
}
