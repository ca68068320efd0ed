#pragma once

namespace loupe {

/// The style under the style sheet. It must be there before a window with docks is made.
void installBaseStyle();

} // namespace loupe
