"""One small shop in each language: what it defines, uses and imports."""

from textwrap import dedent
from typing import NamedTuple

import pytest

from autoresearch.repo.symbols.outline import outline_of, syntax_errors
from autoresearch.repo.symbols.values import Outline


class Sample(NamedTuple):
    text: str
    definitions: list[str]  # "kind qualified start-end | signature"
    references: str  # "name:line …", in source order
    imports: dict[str, tuple[str, ...]]
    fields: str


SAMPLES = {
    "cart.py": Sample(
        """\
        import os.path as osp
        from .tax import rate, round_up as up
        LIMIT = 10
        @register
        class Cart(Base):
            owner: User
            @cached(
                ttl=5)
            async def total(self,
                            code: str) -> Money:  # in cents
                self.seen = local = rate(code)
                def inner(): return db.fetch(local)
                return inner()
        """,
        [
            "constant LIMIT 3-3 | LIMIT = 10",
            "class Cart 4-13 | class Cart(Base)",
            "method Cart.total 7-13 | async def total(self, code: str) -> Money",
            "function Cart.total.inner 12-12 | def inner()",
        ],
        "register:4 Base:5 User:6 cached:7 str:10 Money:10 rate:11 fetch:12 inner:13",
        {"os.path": (), ".tax": ("rate", "round_up")},
        "Cart.owner Cart.seen",
    ),
    "cart.jsx": Sample(
        """\
        import React, { useState } from "react";
        const fs = require("fs");
        export const LIMIT = 10;
        export class Cart extends Base {
          items = [];
          constructor() { super(); this.tax = new lib.Tax(); }
          total = () => sum(this.items);
        }
        export const View = async (props) => {
          const local = props.load();
          return <div><Price /></div>;
        };
        """,
        [
            "constant LIMIT 3-3 | export const LIMIT = 10",
            "class Cart 4-8 | export class Cart extends Base",
            "method Cart.constructor 6-6 | constructor()",
            "method Cart.total 7-7 | total = () =>",
            "function View 9-12 | export const View = async (props) =>",
        ],
        "Base:4 Tax:6 sum:7 load:10 Price:11",
        {"react": ("React", "useState"), "fs": ()},
        "Cart.items Cart.tax",
    ),
    "cart.ts": Sample(
        """\
        import type { Item } from "./item";
        export interface Priced { price: number; net(): Money }
        type Id = string;
        @Injectable()
        export class Cart implements Priced {
          private items: Item[] = [];
          @Cached()
          total(code: Id): Money {
            const local = <Money>sum(this.items);
            return local;
          }
        }
        export function open(): Cart { return new Cart(); }
        """,
        [
            "interface Priced 2-2 | export interface Priced",
            "method Priced.net 2-2 | net(): Money",
            "type Id 3-3 | type Id = string",
            "class Cart 4-12 | export class Cart implements Priced",
            "method Cart.total 7-11 | total(code: Id): Money",
            "function open 13-13 | export function open(): Cart",
        ],
        "Money:2 Injectable:4 Priced:5 Item:6 Cached:7 Id:8 Money:8 Money:9 sum:9 Cart:13",
        {"./item": ("Item",)},
        "Priced.price Cart.items",
    ),
    "view.tsx": Sample(
        """\
        export default function View({ cart }: Props) {
          return <ui.Row>{format(cart)}</ui.Row>;
        }
        """,
        ["function View 1-3 | export default function View({ cart }: Props)"],
        "Props:1 Row:2 format:2",
        {},
        "",
    ),
    "cart.go": Sample(
        """\
        package shop
        import ("fmt"; t "example.com/shop/tax")
        const Limit = 10
        var low, high = 1, 2
        type Cart[T any] struct {
            items, gifts []Item
        }
        type Priced interface {
            Net() Money
        }
        // Total adds up.
        func (c *Cart[T]) Total() Money {
            var local = t.Rate()
            return sum(local)
        }
        func New() {}
        """,
        [
            "constant Limit 3-3 | Limit = 10",
            "constant low 4-4 | low, high = 1, 2",
            "constant high 4-4 | low, high = 1, 2",
            "class Cart 5-7 | type Cart[T any] struct",
            "interface Priced 8-10 | type Priced interface",
            "method Priced.Net 9-9 | Net() Money",
            "method Cart.Total 12-15 | func (c *Cart[T]) Total() Money",
            "function New 16-16 | func New()",
        ],
        "any:5 Item:6 Money:9 Cart:12 T:12 Money:12 Rate:13 sum:14",
        {"fmt": (), "example.com/shop/tax": ()},
        "Cart.items Cart.gifts",
    ),
    "Cart.java": Sample(
        """\
        import com.shop.Tax;
        @Service
        public class Cart extends Base {
            static final int LIMIT = 10;
            private List<Item> items;
            Cart() {}
            @Override
            public int total(String code) {
                int local = new Tax().rate(code);
                return items.map(Item::price);
            }
            enum State { OPEN }
        }
        """,
        [
            "class Cart 2-13 | public class Cart extends Base",
            "constant Cart.LIMIT 4-4 | static final int LIMIT = 10",
            "method Cart.Cart 6-6 | Cart()",
            "method Cart.total 7-11 | public int total(String code)",
            "type Cart.State 12-12 | enum State",
        ],
        "Service:2 Base:3 List:5 Item:5 Override:7 String:8 Tax:9 rate:9 map:10 price:10",
        {"com.shop.Tax": ()},
        "Cart.items",
    ),
    "cart.rs": Sample(
        """\
        use crate::tax::{rate, Tax};
        const LIMIT: u32 = 10;
        #[derive(Debug)]
        pub struct Cart<T> { items: T }
        trait Priced { fn net(&self); }
        impl<T> Cart<T> {
            #[inline]
            pub fn total(&self) -> u32 {
                let local = Tax::new().apply();
                assert!(rate(local));
            }
        }
        mod tests { fn adds() {} }
        """,
        [
            "constant LIMIT 2-2 | const LIMIT: u32 = 10",
            "class Cart 3-4 | pub struct Cart<T>",
            "interface Priced 5-5 | trait Priced",
            "method Priced.net 5-5 | fn net(&self)",
            "method Cart.total 7-11 | pub fn total(&self) -> u32",
            "module tests 13-13 | mod tests",
            "function tests.adds 13-13 | fn adds()",
        ],
        "derive:3 T:4 T:6 Cart:6 inline:7 Tax:9 new:9 apply:9 assert:10 rate:10",
        {"crate::tax": ("rate", "Tax")},
        "Cart.items",
    ),
    "cart.rb": Sample(
        """\
        require_relative "tax"
        module Shop
          class Cart < Base
            LIMIT = 10
            attr_reader :items
            def total(code)
              local = subtotal
              @seen = Tax.code(local, code)
            end
            def self.empty? = true
          end
        end
        """,
        [
            "module Shop 2-12 | module Shop",
            "class Shop.Cart 3-11 | class Cart < Base",
            "constant Shop.Cart.LIMIT 4-4 | LIMIT = 10",
            "method Shop.Cart.total 6-9 | def total(code)",
            "method Shop.Cart.empty? 10-10 | def self.empty? =",
        ],
        "require_relative:1 Base:3 attr_reader:5 subtotal:7 Tax:8 code:8",
        {"tax": ()},
        "Shop.Cart.items Shop.Cart.seen",
    ),
    "cart.c": Sample(
        """\
        #include <stdio.h>
        #include "tax.h"
        #define LIMIT 10
        struct cart { int count; char *name; };
        static int opened = 0;
        static char *
        total(struct cart *c, enum mode m)
        {
            int local = rate(c);
            return c->format(local);
        }
        """,
        [
            "constant LIMIT 3-3 | #define LIMIT 10",
            "class cart 4-4 | struct cart",
            "constant opened 5-5 | static int opened = 0",
            "function total 6-11 | static char * total(struct cart *c, enum mode m)",
        ],
        "cart:7 mode:7 rate:9 format:10",
        {"<stdio.h>": (), "tax.h": ()},
        "cart.count cart.name",
    ),
    "cart.cpp": Sample(
        """\
        namespace shop {
        class Cart : public Base {
            int count;
            int total() const;
        };
        int Cart::total() const {
            Tax local(count);
            return tax::rate(local.net());
        }
        template <typename T>
        T& pick(T& one) { return one; }
        }
        """,
        [
            "module shop 1-12 | namespace shop",
            "class Cart 2-5 | class Cart : public Base",
            "method Cart.total 4-4 | int total() const",
            "method Cart.total 6-9 | int Cart::total() const",
            "function pick 10-11 | template <typename T> T& pick(T& one)",
        ],
        "Base:2 Tax:7 count:7 rate:8 net:8 T:10 T:11",
        {},
        "Cart.count",
    ),
    "Cart.cs": Sample(
        """\
        using Shop.Taxes;
        namespace Shop.Carts {
            public class Cart : Base {
                const int Limit = 10;
                public Item First { get; set; }
                [Obsolete]
                public Money Total(Code code) {
                    var local = new Tax().Rate(code);
                    return Sum(local);
                }
            }
        }
        """,
        [
            "module Shop.Carts 2-12 | namespace Shop.Carts",
            "class Cart 3-11 | public class Cart : Base",
            "constant Cart.Limit 4-4 | const int Limit = 10",
            "method Cart.Total 6-10 | public Money Total(Code code)",
        ],
        "Base:3 Item:5 Obsolete:6 Money:7 Code:7 Tax:8 Rate:8 Sum:9",
        {"Shop.Taxes": ()},
        "Cart.First",
    ),
    "Cart.php": Sample(
        """\
        <?php
        use Shop\\Tax;
        class Cart extends Base {
            const LIMIT = 10;
            private $items;
            #[Pure]
            public function total(Code $code): int {
                $local = (new Tax())->rate($code);
                return round(Money::of($local));
            }
        }
        function open() {}
        """,
        [
            "class Cart 3-11 | class Cart extends Base",
            "constant Cart.LIMIT 4-4 | const LIMIT = 10",
            "method Cart.total 6-10 | public function total(Code $code): int",
            "function open 12-12 | function open()",
        ],
        "Base:3 Pure:6 Code:7 Tax:8 rate:8 round:9 Money:9 of:9",
        {"Shop\\Tax": ()},
        "Cart.items",
    ),
}
every_sample = pytest.mark.parametrize("path", SAMPLES)


def outline(path: str) -> Outline:
    return outline_of(path, dedent(SAMPLES[path].text))


@every_sample
def test_definitions(path):
    found = [f"{d.kind} {d.qualified} {d.start}-{d.end} | {d.signature}" for d in outline(path).definitions]
    assert found == SAMPLES[path].definitions


@every_sample
def test_references(path):
    assert " ".join(f"{r.name}:{r.line}" for r in outline(path).references) == SAMPLES[path].references


@every_sample
def test_imports_and_fields(path):
    assert {one.module: one.names for one in outline(path).imports} == SAMPLES[path].imports
    assert " ".join(f"{one.owner}.{one.name}" for one in outline(path).fields) == SAMPLES[path].fields


@every_sample
def test_syntax_errors(path):
    text = dedent(SAMPLES[path].text)
    assert syntax_errors(path, text) == 0
    assert syntax_errors(path, text + ") ] (\n") > 0


@every_sample
def test_windows_line_ends_change_nothing(path):
    assert outline_of(path, dedent(SAMPLES[path].text).replace("\n", "\r\n")) == outline(path)


@every_sample
def test_code_cut_off_anywhere_still_has_an_outline(path):
    text = dedent(SAMPLES[path].text)
    for cut in range(0, len(text), 3):
        for piece in (text[:cut], text[cut:]):
            for definition in outline_of(path, piece).definitions:
                assert 1 <= definition.start <= definition.end <= piece.count("\n") + 1
