#include "app/cli/convert.h"

#include "app/cli/progress_line.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

namespace loupe::cli {

void convertFile(const Collection& from, const Conversion& conversion, const std::string& to, bool json, Output& out,
                 std::FILE* err) {
    const Converted result = convert(from, conversion, pathFromUtf8(to), ProgressLine(err).job());
    warn(err, result.remarks);
    if (json)
        out.print("{{\"path\": {}, \"written\": {}, \"warnings\": {}}}\n", jsonString(validUtf8(to)), result.tensors,
                  jsonStrings(result.remarks));
    else
        out.print("{} written to {}\n", counted(result.tensors, "tensor"), printable(to));
}

} // namespace loupe::cli
