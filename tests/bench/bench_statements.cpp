// What a statement costs in the window, beside the number of variables that are alive.

#include "tests/support/window_driver.h"

#include <QApplication>

#include <fmt/format.h>

using namespace loupe;
using namespace loupe::testing;

namespace {

double millisecondsFor(WindowDriver& driver, const QString& code) {
    QElapsedTimer clock;
    clock.start();
    QEventLoop loop;
    driver.window().console().perform(
        command::Run{.source = code.toStdString(), .language = script::Language::Python, .isTyped = true}, &loop,
        [&](const ConsoleState::Outcome&) { loop.quit(); });
    loop.exec();
    return static_cast<double>(clock.nsecsElapsed()) * 1e-6;
}

} // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    fmt::print("variables   the script, ms   each statement, ms   one typed after it, ms   until the panels follow\n");
    for (const int variables : {300, 3000, 10'000}) {
        WindowDriver driver;
        driver.trigger("openConsole");
        QString script;
        for (int number = 0; number < variables; number += 2)
            script += QString("a%1 = np.ones(4)\nb%1 = a%1[1:]\n").arg(number);
        const double whole = millisecondsFor(driver, script);
        std::array<double, 7> answers{};
        std::array<double, 7> panels{};
        for (std::size_t turn = 0; turn < answers.size(); ++turn) {
            driver.settle();
            QElapsedTimer clock;
            clock.start();
            answers[turn] = millisecondsFor(driver, "c = a0 + 1");
            while (driver.window().console().busy())
                QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            panels[turn] = static_cast<double>(clock.nsecsElapsed()) * 1e-6;
        }
        std::ranges::sort(answers);
        std::ranges::sort(panels);
        fmt::print("{:9} {:16.0f} {:20.3f} {:24.1f} {:24.1f}\n", variables, whole, whole / variables, answers[3],
                   panels[3]);
    }
}
