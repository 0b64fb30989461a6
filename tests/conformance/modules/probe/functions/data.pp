function probe::data(Hash $options, Puppet::LookupContext $context) {
  { 'probe::from_puppet' => [$options, $context.module_name, $context.interpolate('%{load}')] }
}
