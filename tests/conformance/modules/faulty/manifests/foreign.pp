class faulty::foreign {}
class elsewhere {}
