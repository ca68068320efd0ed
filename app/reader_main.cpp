#include "engine/reader/server.h"

int main() {
    loupe::reader::serveParent();
}
