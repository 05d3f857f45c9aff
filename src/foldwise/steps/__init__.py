"""What any model can be given, inside each training set: select, balance, and then calibrate and threshold."""
