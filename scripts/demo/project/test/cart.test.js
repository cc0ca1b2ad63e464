const assert = require('node:assert/strict');
const { test } = require('node:test');
const { subtotal, total } = require('../src/cart');

test('counts every piece', () => {
  assert.equal(subtotal([{ price: 250, quantity: 4 }]), 1000);
});

test('ships a large order free', () => {
  assert.equal(total([{ price: 5000, quantity: 1 }]), 5000);
});
