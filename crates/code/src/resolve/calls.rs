//! What a call reaches, what it returns, and what it expects of its arguments.

use std::rc::Rc;

use super::value::{Def, Env};
use super::{File, Session, Value};
use crate::Kind;
use crate::facts::{Expr, Op, Space};

impl<'r> Session<'r> {
    /// The symbol that a call of `value` reaches. A variable stands in for a function that has no symbol.
    pub(super) fn callee(&mut self, value: Value<'r>) -> Value<'r> {
        match self.settle(value.clone()) {
            Value::Def(def, env) if def.kind() == Kind::Alias => match self.held(def) {
                Value::Instance(class, _) => Value::Def(class, env),
                _ => value,
            },
            settled @ Value::Def(..) => settled,
            _ if matches!(value, Value::Def(..)) => value,
            Value::Instance(..) => self.call_operator(&value),
            settled => settled,
        }
    }

    fn call_operator(&mut self, instance: &Value<'r>) -> Value<'r> {
        match instance.bound() {
            Value::Instance(class, _) => self.member(instance.clone(), class.file.language.call_operator, Space::Value),
            _ => Value::Unknown,
        }
    }

    pub(super) fn call(&mut self, callee: Value<'r>, file: &'r File, arguments: &[Expr]) -> Value<'r> {
        let callee = self.settle(callee);
        let result = match callee.bound() {
            Value::Def(def, env) if def.kind().is_type() => {
                let generics = self.part(*def, Space::Generics);
                env.fill(&Value::Instance(*def, generics.into()))
            }
            Value::Def(def, env) => env.fill(&self.held(*def)),
            Value::Function(parts) => parts.first().cloned().unwrap_or(Value::Unknown),
            Value::Instance(..) => {
                return match self.call_operator(&callee) {
                    Value::Instance(..) => Value::Unknown,
                    operator => self.deeper(|session| session.call_function(operator, file, arguments)),
                };
            }
            Value::Either(options) => {
                let results =
                    |it: &mut Self| Value::either(options.iter().map(|f| it.call_function(f.clone(), file, arguments)));
                return self.deeper(results);
            }
            _ => Value::Unknown,
        };
        let result = self.settle(result);
        if !result.is_open() {
            return result;
        }
        let mut env = Env::default();
        for (position, &argument) in arguments.iter().enumerate() {
            let expected = self.parameter(callee.clone(), position);
            if expected.is_open() {
                let actual = self.eval(file, argument);
                env.unify(&expected, &self.settle(actual));
            }
        }
        env.fill(&result)
    }

    /// Like `call`, but goes no further through objects that can be called, which may lead back to each other.
    fn call_function(&mut self, callee: Value<'r>, file: &'r File, arguments: &[Expr]) -> Value<'r> {
        let callee = self.settle(callee);
        match callee.bound() {
            Value::Def(..) | Value::Function(_) => self.call(callee, file, arguments),
            _ => Value::Unknown,
        }
    }

    /// The type of a parameter of anything that can be called.
    pub(super) fn parameter(&mut self, callee: Value<'r>, position: usize) -> Value<'r> {
        let callee = self.settle(callee);
        let options = match callee.bound() {
            Value::Either(options) | Value::Overloads(options) => options.clone(),
            single => Rc::new([single.clone()]),
        };
        Value::either(options.iter().map(|option| {
            let function = match option {
                Value::Def(def, env) if def.kind().is_type() && !def.file.language.constructor.is_empty() => {
                    env.fill(&self.member(option.clone(), def.file.language.constructor, Space::Value))
                }
                Value::Instance(..) => self.call_operator(option),
                _ => option.bound().clone(),
            };
            let found = match function {
                Value::Function(parts) => parts.get(position + 1).cloned(),
                Value::Def(def, env) => {
                    self.declared_parameters(def).get(position).map(|&it| env.fill(&self.eval(def.file, it)))
                }
                _ => None,
            };
            found.unwrap_or(Value::Unknown)
        }))
    }

    fn declared_parameters(&mut self, def: Def<'r>) -> &'r [Expr] {
        let all = self.bindings(def.file, def.table(), "", Space::Parameters).first();
        all.map_or(&[], |all| def.file.facts.terms.get(all.value).2)
    }

    /// The only overload that can take `arguments`, leaving aside those that it overrides.
    pub(super) fn overload(&mut self, callee: Value<'r>, file: &'r File, arguments: &[Expr]) -> Value<'r> {
        let Value::Overloads(options) = callee else { return callee };
        let arguments = self.settled(file, arguments);
        let mut fitting: Vec<(Def, &Value)> = Vec::new();
        for option in options.iter() {
            let Value::Def(def, _) = option else { continue };
            if self.accepts(*def, &arguments) && !fitting.iter().any(|(nearer, _)| self.overrides(*nearer, *def)) {
                fitting.push((*def, option));
            }
        }
        if let [(_, only)] = fitting[..] { only.clone() } else { Value::Unknown }
    }

    fn accepts(&mut self, function: Def<'r>, arguments: &[Value<'r>]) -> bool {
        let parameters = self.declared_parameters(function);
        let count = |op| parameters.iter().filter(|&&it| function.file.facts.terms.get(it).0 == op).count();
        let required = parameters.len() - count(Op::Optional) - count(Op::Rest);
        if arguments.len() < required || arguments.len() > parameters.len() && count(Op::Rest) == 0 {
            return false;
        }
        let expected = self.settled(function.file, &parameters[..parameters.len() - count(Op::Rest)]);
        expected.iter().zip(arguments).all(|(expected, actual)| match (expected, actual.bound()) {
            (Value::Instance(wanted, _), Value::Instance(given, _)) if !wanted.file.is_prelude => {
                self.lineage(*given).iter().any(|it| it.resembles(expected) || matches!(it, Value::Unknown))
            }
            (Value::External, Value::Instance(given, _)) => function.file.language.overloads || given.file.is_prelude,
            _ => true,
        })
    }

    /// Whether two functions of one name, in different types, have parameters that cannot be told apart.
    fn overrides(&mut self, nearer: Def<'r>, farther: Def<'r>) -> bool {
        let owner = |def: Def<'r>| def.owner_and_tag().0;
        if !nearer.file.language.overloads || nearer.file == farther.file && owner(nearer) == owner(farther) {
            return false;
        }
        let (ours, theirs) = (self.declared_parameters(nearer), self.declared_parameters(farther));
        let (ours, theirs) = (self.settled(nearer.file, ours), self.settled(farther.file, theirs));
        let same = |(a, b): (&Value<'r>, &Value<'r>)| {
            a.resembles(b) || matches!(b, Value::Generic(..)) || !a.is_informative() && !b.is_informative()
        };
        ours.len() == theirs.len() && ours.iter().zip(theirs.iter()).all(same)
    }
}
