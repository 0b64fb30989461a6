# @summary Requests a certificate, which is named after its label and its signing profile.
# @return The paths of the key and of the chain.
function pki::certificate(String $label, Struct[{ Optional['profile'] => String }] $options = {}) >> Hash {
  include pki

  $certificate = [$label, $options['profile']].filter |$part| { $part =~ NotUndef }.join('_')
  pki::request { $certificate:
    label => $label,
    *     => $options,
  }

  $stem = "${pki::folder}/${certificate}"
  return({ 'key' => "${stem}-key.pem", 'chain' => "${stem}.chain.pem" })
}
