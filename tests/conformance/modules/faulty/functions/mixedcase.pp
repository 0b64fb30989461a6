function faulty::mixedCase() { 1 }
