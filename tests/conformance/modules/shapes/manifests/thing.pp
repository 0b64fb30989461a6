define shapes::thing ($value = 'default') {
  notify { "thing ${title}": message => [$name, $value, $module_name, getvar('caller_module_name')] }
}
