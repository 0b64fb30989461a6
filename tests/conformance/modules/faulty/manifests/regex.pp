class faulty::regex {
  if false { notice(/(/) }
}
