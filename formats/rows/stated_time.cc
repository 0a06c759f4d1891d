#include "opcost/formats/rows/stated_time.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "opcost/base/status.h"
#include "opcost/base/utf8.h"

namespace opcost::internal::rows {
namespace {

constexpr std::pair<absl::string_view, double> kUnits[] = {{"ns nsec nanos nanosecond nanoseconds", 1},
                                                           {"us usec micros microsecond microseconds", 1e3},
                                                           {"ms msec millis millisecond milliseconds", 1e6},
                                                           {"s sec secs second seconds", 1e9}};

// A key with any other word is something else: "gb_per_s", "stddev_us", "compile_time_ms".
constexpr absl::string_view kTimeWords = "cost dur duration elapsed latency runtime t time";
constexpr absl::string_view kIdleWords = "cpu cuda device exec execution gpu in kernel measured real run wall";
constexpr absl::string_view kStatistics[] = {"median p50", "mean avg average", "min best"};

bool IsAmong(absl::string_view word, absl::string_view words) {
  return absl::StrContains(words, word) && absl::c_linear_search(absl::StrSplit(words, ' '), word);
}

// 0 if it is no unit.
double NsIn(absl::string_view unit) {
  for (const auto& [spellings, ns] : kUnits) {
    if (IsAmong(unit, spellings)) return ns;
  }
  return 0;
}

struct TimeKey {
  int rank = 0;  // The lowest counts.
  double unit_ns = 0;
};

std::optional<TimeKey> AsTimeKey(const std::string& key) {
  if (key == "compute_cost") return TimeKey{-1, 1};
  TimeKey time;
  bool named = false;
  for (absl::string_view word : absl::StrSplit(absl::StrReplaceAll(key, {{"compute_cost", "cost"}}), '_')) {
    const auto* statistic = absl::c_find_if(kStatistics, [&](absl::string_view words) { return IsAmong(word, words); });
    if (NsIn(word) > 0) {
      time.unit_ns = NsIn(word);
    } else if (statistic != std::end(kStatistics)) {
      time.rank = 1 + static_cast<int>(statistic - kStatistics);
    } else if (IsAmong(word, kTimeWords)) {
      named = true;
    } else if (!IsAmong(word, kIdleWords)) {
      return std::nullopt;
    }
  }
  // Alone, "s" is more often a size.
  if (key == "s" || (!named && time.unit_ns == 0)) return std::nullopt;
  if (time.unit_ns == 0) time.rank += 1 + static_cast<int>(std::size(kStatistics));
  return time;
}

// Of a point and a comma, the later one is the decimal mark. So is one comma alone, unless it could part thousands.
absl::StatusOr<double> NumberOf(absl::string_view text) {
  constexpr size_t kGroup = 3;
  std::string number = absl::StrReplaceAll(text, {{" ", ""}, {"'", ""}, {"\xC2\xA0", ""}, {"\xE2\x80\xAF", ""}});
  const size_t comma = number.rfind(','), point = number.rfind('.');
  if (comma != std::string::npos) {
    const bool alone = point == std::string::npos && number.find(',') == comma;
    if (alone && comma <= kGroup && number.size() == comma + 1 + kGroup && number[0] != '0') {
      return BadInput("the comma in '", text, "' could mark thousands or decimals: write the number without it");
    }
    number = alone || point < comma ? absl::StrReplaceAll(number, {{".", ""}, {",", "."}})
                                    : absl::StrReplaceAll(number, {{",", ""}});
  }
  double value = 0;
  if (!absl::SimpleAtod(number, &value) || !std::isfinite(value)) return BadInput("'", text, "' is not a number");
  return value;
}

// A unit after the number goes before `unit_ns`.
absl::StatusOr<double> NsOf(absl::string_view text, double unit_ns) {
  const size_t end = text.find_last_of("0123456789.") + 1;
  const double own_ns = NsIn(SnakeCase(text.substr(end)));
  OPCOST_ASSIGN_OR_RETURN(const double number, NumberOf(own_ns > 0 ? text.substr(0, end) : text));
  if (own_ns == 0 && unit_ns == 0) return BadInput("it has no unit: call it time_ns, time_us, time_ms or time_s");
  return number * (own_ns > 0 ? own_ns : unit_ns);
}

}  // namespace

absl::StatusOr<std::optional<double>> TakeTimeNs(Json& row) {
  std::vector<std::pair<TimeKey, std::string>> keys;
  for (auto member = row.MemberBegin(); member != row.MemberEnd(); ++member) {
    const std::string key(member->name.GetString(), member->name.GetStringLength());
    const std::optional<TimeKey> time = AsTimeKey(SnakeCase(key));
    if (!time || member->value.IsNull()) continue;
    // "runtime" may also name one.
    const std::string text = TextOf(member->value);
    if (time->unit_ns > 0 || absl::ascii_isdigit(text[0])) keys.emplace_back(*time, key);
  }
  if (keys.empty()) return std::nullopt;
  absl::c_stable_sort(keys, [](const auto& a, const auto& b) { return a.first.rank < b.first.rank; });
  auto [time, key] = keys.front();
  if (keys.size() > 1 && keys[1].first.rank == time.rank) {
    return BadInput("both '", ValidUtf8(key), "' and '", ValidUtf8(keys[1].second),
                    "' could be the time: rename the one that is not");
  }
  if (time.unit_ns == 0) time.unit_ns = NsIn(SnakeCase(TextOf(Take(row, {"time_unit", "unit"}))));
  const absl::StatusOr<double> ns = NsOf(TextOf(Take(row, {SnakeCase(key)})), time.unit_ns);
  if (!ns.ok()) return At(ValidUtf8(key), ns.status());
  return *ns;
}

}  // namespace opcost::internal::rows
