function probe::own_twin() {
  twin()
}
