class unlicensed {}
