#include "engine/script/binding/call.h"

namespace loupe::script {

#define FAMILY(library, name)                                                                                          \
    namespace library {                                                                                                \
    void add##name(BindingTable& table);                                                                               \
    }
#include "engine/script/libraries/families.inc"
#undef FAMILY

const BindingTable& bindings() {
    static const BindingTable all = [] {
        BindingTable table;
#define FAMILY(library, name) library::add##name(table);
#include "engine/script/libraries/families.inc"
#undef FAMILY
        return table;
    }();
    return all;
}

} // namespace loupe::script
