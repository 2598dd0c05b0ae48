import js from '@eslint/js';
import globals from 'globals';
import untyped from './untyped.json' with { type: 'json' };

export default [
  { ignores: untyped },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property, message: "Users' text must stay text: use element()." })),
      ],
    },
  },
];
