#include "ui/common/base_style.h"

#include "ui/common/icons.h"

#include <QApplication>
#include <QProxyStyle>

namespace loupe {
namespace {

/// Fusion is the one style that follows a palette on every system.
class BaseStyle : public QProxyStyle {
public:
    BaseStyle() : QProxyStyle("Fusion") {}

    /// A window that hears of such thin separators only later leaks a widget each time that a dock is shown.
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
        return metric == PM_DockWidgetSeparatorExtent ? 1 : QProxyStyle::pixelMetric(metric, option, widget);
    }

    /// Qt would search the desktop's icon themes for it, which takes a tenth of the launch.
    QIcon standardIcon(StandardPixmap which, const QStyleOption* option, const QWidget* widget) const override {
        return which == SP_LineEditClearButton ? icon("close", &Theme::faint)
                                               : QProxyStyle::standardIcon(which, option, widget);
    }
};

} // namespace

void installBaseStyle() {
    if (qApp->styleSheet().isEmpty())
        QApplication::setStyle(new BaseStyle);
}

} // namespace loupe
