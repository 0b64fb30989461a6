function faulty::other() {}
