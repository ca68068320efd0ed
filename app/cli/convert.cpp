#include "app/cli/convert.h"

#include "app/cli/progress_line.h"
#include "engine/platform/paths.h"
#include "engine/platform/text.h"

#include <fmt/ranges.h>

namespace loupe::cli {

void convertFile(const TensorFile& from, const Conversion& conversion, const std::string& to, bool json, Output& out,
                 std::FILE* err) {
    Converted result = convert(from, conversion, pathFromUtf8(to), ProgressLine(err).job());
    for (std::string& remark : result.remarks) {
        std::fputs(fmt::format("warning: {}\n", printable(remark)).c_str(), err);
        remark = jsonString(remark);
    }
    if (json)
        out.print("{{\"path\": {}, \"written\": {}, \"warnings\": [{}]}}\n", jsonString(validUtf8(to)), result.tensors,
                  fmt::join(result.remarks, ", "));
    else
        out.print("{} written to {}\n", counted(result.tensors, "tensor"), printable(to));
}

} // namespace loupe::cli
