# @summary The cluster that this host's producers write to.
class kafka (Array[String] $brokers) {}
