int part(int);

int main(int count, char **arguments) { return part(count) != 8; }
