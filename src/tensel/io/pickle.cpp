#include "tensel/io/pickle.h"

#include <cstring>
#include <map>

#include "tensel/io/file_errors.h"
#include "tensel/io/file_limits.h"

namespace tensel::io {
namespace {

using Kind = PickleValue::Kind;

/// Named as in Python's pickletools.
enum class Op : uint8_t {
  Mark = '(',
  EmptyTuple = ')',
  Stop = '.',
  BinBytes = 'B',
  ShortBinBytes = 'C',
  BinFloat = 'G',
  BinInt = 'J',
  BinInt1 = 'K',
  BinInt2 = 'M',
  None = 'N',
  BinPersId = 'Q',
  Reduce = 'R',
  BinString = 'T',
  ShortBinString = 'U',
  BinUnicode = 'X',
  EmptyList = ']',
  Append = 'a',
  Build = 'b',
  Global = 'c',
  Appends = 'e',
  BinGet = 'h',
  Inst = 'i',
  LongBinGet = 'j',
  BinPut = 'q',
  LongBinPut = 'r',
  SetItem = 's',
  Tuple = 't',
  SetItems = 'u',
  EmptyDict = '}',
  Proto = 0x80,
  Tuple1 = 0x85,
  Tuple2 = 0x86,
  Tuple3 = 0x87,
  NewTrue = 0x88,
  NewFalse = 0x89,
  Long1 = 0x8a,
  Long4 = 0x8b,
  ShortBinUnicode = 0x8c,
  StackGlobal = 0x93,
  Memoize = 0x94,
  Frame = 0x95,
};

}  // namespace

/// Pickle's stack machine.
class Pickle::Machine {
 public:
  Machine(Pickle& pickle, std::string_view bytes, FunctionRef<void(std::string_view)> check_name)
      : pickle_(pickle), rest_(bytes), check_name_(check_name) {}

  const PickleValue* run() {
    for (Op op; (op = static_cast<Op>(read_unsigned(1))) != Op::Stop;) execute(op);
    return pop();
  }

 private:
  void execute(Op op) {
    switch (op) {
      case Op::Proto: return check_protocol(read_unsigned(1));
      case Op::Frame: return void(read(8));
      case Op::Mark: return mark();

      case Op::None: return push({Kind::Ignored});
      case Op::NewTrue: return push({Kind::Bool, 1});
      case Op::NewFalse: return push({Kind::Bool, 0});
      case Op::BinInt1: return push({Kind::Integer, read_unsigned(1)});
      case Op::BinInt2: return push({Kind::Integer, read_unsigned(2)});
      case Op::BinInt: return push_signed(read(4));
      case Op::Long1: return push_signed(read_counted(1));
      case Op::Long4: return push_signed(read_counted(4));
      case Op::BinFloat: return push({Kind::Ignored, 0, read(8)});
      case Op::ShortBinBytes: return push({Kind::Ignored, 0, read_counted(1)});
      case Op::BinBytes: return push({Kind::Ignored, 0, read_counted(4)});
      case Op::ShortBinString:
      case Op::ShortBinUnicode: return push({Kind::String, 0, read_counted(1)});
      case Op::BinString:
      case Op::BinUnicode: return push({Kind::String, 0, read_counted(4)});

      case Op::EmptyTuple: return push_tuple(0);
      case Op::Tuple1: return push_tuple(1);
      case Op::Tuple2: return push_tuple(2);
      case Op::Tuple3: return push_tuple(3);
      case Op::Tuple: return push_tuple(pop_mark());
      case Op::EmptyList: return push({Kind::List});
      case Op::Append: return extend(Kind::List, 1);
      case Op::Appends: return extend(Kind::List, pop_mark());
      case Op::EmptyDict: return push({Kind::Dict});
      case Op::SetItem: return extend(Kind::Dict, 2);
      case Op::SetItems: return extend(Kind::Dict, pop_mark());

      case Op::BinPut: return remember(read_unsigned(1));
      case Op::LongBinPut: return remember(read_unsigned(4));
      case Op::Memoize: return remember(std::ssize(memo_));
      case Op::BinGet: return recall(read_unsigned(1));
      case Op::LongBinGet: return recall(read_unsigned(4));

      case Op::Global: return push_name_from_lines();
      case Op::StackGlobal: return push_name_from_stack();
      case Op::Reduce: return reduce();
      case Op::Build: return build();
      case Op::BinPersId: return push({Kind::Persistent, 0, {}, pop(1)});
      case Op::Stop: return;
      // Refused like the rest, but the name that it asks for is the better message.
      case Op::Inst: push_name_from_lines(); break;
    }
    TENSEL_FAIL("the pickle uses the operation ", quote(std::string(1, static_cast<char>(op))),
                ", which tensors do not need; save only tensors, numbers and strings in dicts, ",
                "lists and tuples, with the default pickle protocol");
  }

  static void require(bool condition, const char* fault) {
    TENSEL_CHECK(condition, "the pickle is damaged: ", fault);
  }
  static void check_protocol(int64_t protocol) {
    TENSEL_CHECK(2 <= protocol && protocol <= 5, "pickle protocol ", protocol,
                 " is not supported; save with the default protocol");
  }

  std::string_view read(size_t count) {
    check_room("the pickle", count, std::ssize(rest_));
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }
  int64_t read_unsigned(size_t width) {
    int64_t value = 0;
    std::memcpy(&value, read(width).data(), width);
    return value;
  }
  std::string_view read_counted(size_t width) { return read(read_unsigned(width)); }
  std::string_view read_line() {
    const size_t length = rest_.find('\n');
    require(length != std::string_view::npos, "a name does not end");
    return read(length + 1).substr(0, length);
  }

  void count_value() {
    TENSEL_CHECK(++value_count_ <= kMaxValues, "the pickle has more values than the limit of ",
                 kMaxValues);
  }
  void push(PickleValue value) {
    count_value();
    stack_.push_back(&pickle_.values_.emplace_back(std::move(value)));
  }
  void push_signed(std::string_view bytes) {
    if (bytes.size() > sizeof(int64_t)) return push({Kind::Ignored});
    int64_t value = !bytes.empty() && (bytes.back() & 0x80) != 0 ? -1 : 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    push({Kind::Integer, value});
  }
  void push_tuple(size_t count) { push({Kind::Tuple, 0, {}, pop(count)}); }

  /// What lies above the last mark.
  size_t depth() const { return stack_.size() - (marks_.empty() ? 0 : marks_.back()); }
  PickleValue& top() const {
    require(depth() > 0, "its stack is empty");
    return *stack_.back();
  }
  PickleValue* pop() { return pop(1)[0]; }
  std::vector<PickleValue*> pop(size_t count) {
    require(depth() >= count, "its stack is empty");
    std::vector<PickleValue*> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }
  void mark() {
    count_value();
    marks_.push_back(stack_.size());
  }
  /// Returns how many values lay above it.
  size_t pop_mark() {
    require(!marks_.empty(), "a mark is missing");
    const size_t count = depth();
    marks_.pop_back();
    return count;
  }

  void extend(Kind kind, size_t count) {
    const std::vector<PickleValue*> items = pop(count);
    require(top().kind == kind, "items are added to what cannot take them");
    require(kind != Kind::Dict || count % 2 == 0, "a key has no value");
    top().items.insert(top().items.end(), items.begin(), items.end());
  }

  void remember(int64_t slot) {
    count_value();
    memo_[slot] = &top();
  }
  void recall(int64_t slot) {
    const auto found = memo_.find(slot);
    require(found != memo_.end(), "it refers to a value that it does not have");
    count_value();
    stack_.push_back(found->second);
  }

  void push_name(std::string_view module, std::string_view name) {
    const std::string& full =
        pickle_.names_.emplace_back(std::string(module).append(".").append(name));
    check_name_(full);
    push({Kind::Name, 0, full});
  }
  void push_name_from_lines() {
    const std::string_view module = read_line();
    push_name(module, read_line());
  }
  void push_name_from_stack() {
    const std::vector<PickleValue*> parts = pop(2);
    require(parts[0]->kind == Kind::String && parts[1]->kind == Kind::String, "a name is not text");
    push_name(parts[0]->text, parts[1]->text);
  }

  void reduce() {
    const PickleValue* arguments = pop();
    const PickleValue* callee = pop();
    require(callee->kind == Kind::Name && arguments->kind == Kind::Tuple, "a call is malformed");
    // Arguments are copied, so many calls must not be able to share one long tuple.
    require(arguments->items.size() <= kMostArguments, "a call has too many arguments");
    if (callee->text != kOrderedDict) return push({Kind::Call, 0, callee->text, arguments->items});
    require(arguments->items.empty(), "an OrderedDict has arguments");
    push({Kind::Dict});
  }

  /// Drops the attributes of a dict, such as a state dict's `_metadata`.
  void build() {
    pop();
    require(top().kind == Kind::Dict, "state is given to what is not a dict");
  }

  static constexpr size_t kMostArguments = 8;

  Pickle& pickle_;
  std::string_view rest_;
  FunctionRef<void(std::string_view)> check_name_;
  std::vector<PickleValue*> stack_;
  std::vector<size_t> marks_;
  std::map<int64_t, PickleValue*> memo_;
  int64_t value_count_ = 0;
};

Pickle::Pickle(std::string_view bytes, FunctionRef<void(std::string_view)> check_name)
    : root_(Machine(*this, bytes, check_name).run()) {}

}  // namespace tensel::io
