// One calling convention for both directions: arguments and answers are rows of
// 64-bit words. src/wire.rs is its other half.

#pragma once

#include "mlir/IR/PatternMatch.h"

namespace bridge {

using namespace mlir;
using Word = uint64_t;

template <class T> using Opaque = decltype(T(std::declval<T>()).getAsOpaquePointer());
template <class T> using Optional = decltype(std::declval<T>().has_value());
template <class T, class Base> constexpr bool is = std::is_base_of_v<Base, T>;

struct Call {
  const Word *next;
  void (*push)(void *sink, Word);
  void *sink;
  bool fits = true; // Whether each type or attribute was of the class asked for.

  template <class T> T take() {
    if constexpr (std::is_scalar_v<T>) {
      return (T)*next++;
    } else if constexpr (is<T, APFloat>) {
      return APFloat(llvm::bit_cast<double>(*next++));
    } else if constexpr (is<T, APInt>) {
      return APInt(64, *next++);
    } else if constexpr (is<T, Value> || is<T, AffineMap>) {
      return T::getFromOpaquePointer(take<void *>());
    } else if constexpr (is<T, Type> || is<T, Attribute>) {
      auto any = std::conditional_t<is<T, Type>, Type, Attribute>::getFromOpaquePointer(take<void *>());
      fits &= !any || isa<T>(any);
      return dyn_cast_if_present<T>(any);
    } else if constexpr (llvm::is_detected<Optional, T>::value) {
      return take<bool>() ? T(take<typename T::value_type>()) : T();
    } else {
      T list;
      for (size_t left = take<size_t>(); left--;)
        list.push_back(take<typename T::value_type>());
      return list;
    }
  }

  template <class T> void putOne(const T &it) {
    if constexpr (std::is_scalar_v<T>) {
      push(sink, (Word)it);
    } else if constexpr (is<T, APFloat>) {
      put(llvm::bit_cast<Word>(it.convertToDouble()));
    } else if constexpr (is<T, APInt>) {
      put(it.sextOrTrunc(64).getZExtValue());
    } else if constexpr (llvm::is_detected<Opaque, T>::value) {
      put(it.getAsOpaquePointer());
    } else if constexpr (llvm::is_detected<Optional, T>::value) {
      it ? put(true, *it) : put(false);
    } else {
      put(llvm::range_size(it));
      for (const auto &element : it)
        put(element);
    }
  }

  template <class... T> void put(const T &...all) { (putOne(all), ...); }
};

// Returns whether it has answered.
using Function = bool(Call &);

// Calls Rust, and then reads like a call.
struct Answer : Call {
  template <class... T> Answer(Function *function, const T &...arguments) {
    SmallVector<Word> question;
    push = [](void *words, Word word) { static_cast<SmallVector<Word> *>(words)->push_back(word); };
    sink = &question;
    put(arguments...);
    Call call{question.data(), push, &words};
    given = function(call);
    next = words.data();
  }

  SmallVector<Word> words;
  bool given;
};

// For a function that always answers.
template <class R, class... T> R ask(Function *function, const T &...arguments) {
  return Answer(function, arguments...).take<R>();
}

// For a function that builds ops.
template <class R, class... T>
R build(Function *function, OpBuilder &builder, Location location, const T &...arguments) {
  IRRewriter rewriter(builder);
  return ask<R>(function, static_cast<RewriterBase *>(&rewriter), location, arguments...);
}

} // namespace bridge
