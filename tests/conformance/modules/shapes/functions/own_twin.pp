function shapes::own_twin() {
  twin()
}
